"""From files to documents of word ids."""
