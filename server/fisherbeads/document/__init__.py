"""Tables and figures as records, and the one way to draw them."""
