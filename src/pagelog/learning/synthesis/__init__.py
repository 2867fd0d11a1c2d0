"""Write rules for records, fields and next pages. Discovery, learning, repair and the builder all use this."""
