"""Homework 2: choosing k, and where nearest neighbours fail."""
