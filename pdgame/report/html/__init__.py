"""One game as a web page that needs no other file."""
