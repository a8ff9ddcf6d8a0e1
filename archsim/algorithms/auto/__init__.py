"""`auto`, which stands for whichever built-in classifier does best on the validation rows."""
