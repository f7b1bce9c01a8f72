"""The native engine's library. casemill compiles these files; Python never runs them."""
