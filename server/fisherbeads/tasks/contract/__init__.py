"""What every task provides, and the parts that tasks share."""
