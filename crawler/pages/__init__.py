"""From a page of HTML to its pictures, each with the text that speaks of it."""
