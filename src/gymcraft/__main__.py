"""`python -m gymcraft` is the `gymcraft` command."""

from gymcraft.cli import main

if __name__ == "__main__":
    main()
