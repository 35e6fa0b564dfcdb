"""From cells to typed values. Tables, batches and typed-in values all come through here."""
