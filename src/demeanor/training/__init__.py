"""Networks and the loop that trains them. The only code that imports torch."""
