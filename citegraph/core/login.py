"""Who is acting, when nobody says."""

import getpass
import os


def login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return f"uid {os.getuid()}"
