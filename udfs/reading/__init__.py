"""What corpora and tables share: a file's bytes as text, and its text as rows under a header."""
