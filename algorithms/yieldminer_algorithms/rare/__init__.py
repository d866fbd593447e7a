"""Rare quality events: a sparse logistic model and its threshold."""
