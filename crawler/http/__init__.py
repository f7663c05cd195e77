"""Fetching one address safely and politely, on Scrapy."""
