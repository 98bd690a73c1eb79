"""The search for identities that the rule `squares` accepts. It only proposes them."""
