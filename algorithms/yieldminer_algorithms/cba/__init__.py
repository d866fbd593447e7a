"""Classification based on associations (CBA), and early detection with its rules."""
