# The scenarios in the folders are data for test_scenarios.py.
collect_ignore_glob = ["*/*.py", "__main__.py", "project_settings.py"]
