"""`python -m clusterviz` is the command line."""

from clusterviz.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
