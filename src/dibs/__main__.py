"""Starts the `dibs` command."""

import gc


def start() -> None:
    # Loading modules makes many objects and no garbage, so collecting would only cost time.
    gc.disable()
    from dibs.cli.main import main

    main()


if __name__ == "__main__":
    start()
