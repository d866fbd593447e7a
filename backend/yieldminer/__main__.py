"""python -m yieldminer"""

from yieldminer.cli.main import main

main()
