"""What a job of many runs needs: an order, workers, a report that lasts, and a way back."""
