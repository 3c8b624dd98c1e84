"""The workbench: the whole job in a browser, as a thin face over the same functions as the command line."""
