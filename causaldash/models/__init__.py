"""What needs no network: leads, spillover, response, long-run ties and recursive tests."""
