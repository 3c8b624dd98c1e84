from browsers import browser, firefox_tab, page  # noqa: F401
