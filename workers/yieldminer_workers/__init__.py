"""What runs a step: workflows, nodes, tables, the artifact store and the engines."""
