"""The Korean orthography's spacing rules (한글 맞춤법, articles 2 and 41 to 50), as data."""
