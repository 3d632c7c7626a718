"""What a game holds for players who are not plain logit players."""
