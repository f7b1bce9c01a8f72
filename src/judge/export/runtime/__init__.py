"""What runs a problem file on a judge. A program is `problem.py` and one or two others."""
