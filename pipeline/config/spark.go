package config

// Spark sets how analyze --engine spark reaches a cluster.
type Spark struct {
	// Command is spark-submit with its options, such as --master. The driver must run on this machine.
	Command Strings `yaml:"command"`
	// Scratch is an address that the executors can write to, such as s3a://bucket/tmp. Empty means a folder in the data directory.
	Scratch string `yaml:"scratch"`
}
