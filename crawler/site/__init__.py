"""Crawling a web site."""
