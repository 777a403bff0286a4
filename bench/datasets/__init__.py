"""The data that cases learn from: a data folder's sets, or offline stand-ins for them."""
