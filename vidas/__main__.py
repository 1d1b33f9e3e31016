"""``python -m vidas``"""

from vidas.cli import main

main(prog_name="vidas")
