"""The outline method: essential parts propose poses, and a photo's edges decide among them."""
