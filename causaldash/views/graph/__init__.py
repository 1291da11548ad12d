"""The transition graph: where its dots go, their colours, and what is selected."""
