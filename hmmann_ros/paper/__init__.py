"""The method of Firoiu and Cohen (2002), as published."""
