"""Homework 3: support vector machines."""
