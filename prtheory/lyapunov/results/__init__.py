"""What a theorem can state, and the inequalities that each statement needs.

All of it is trusted. ../argument.md argues from the inequalities to the statements.
"""
