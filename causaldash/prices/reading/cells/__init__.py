"""What single cells and columns of text mean: numbers, words, dates and times."""
