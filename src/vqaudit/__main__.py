"""`python -m vqaudit` is the `vqaudit` command."""

from vqaudit.cli import main

main()
