"""The settings of the Scrapy project that this repository is."""

BOT_NAME = "vidas"
SPIDER_MODULES = ["vidas.demo.spider", "vidas.demo.api_spider"]
ADDONS = {"vidas.Addon": 500}
VIDAS_MODELS_DIR = "models"
