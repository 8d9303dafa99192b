package format

// unsettled is what a batch cannot decide without knowing the text before it.
type unsettled struct{}

// Settle is called for the batches of a file in order, before their records are used.
// It takes what the previous batch returned, which is kept from one run to the next, or nothing at the start of a file.
func (b *Batch) Settle(memory string) string { return memory }
