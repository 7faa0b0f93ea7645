package main

import (
	"time"

	"github.com/spf13/cobra"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/trawl/trawl/internal/terminal"
)

// messageFlags say what goes to stderr.
type messageFlags struct {
	quiet, verbose bool
	level, format  string
}

func (g *messageFlags) register(cmd *cobra.Command) {
	g.level, g.format = "warn", "text"
	f := section(cmd, "Messages")
	f.toggle("quiet", "q", &g.quiet, "Print only errors: no progress, warnings or summary.")
	f.toggle("verbose", "v", &g.verbose, "Log each attempt, as --log-level debug does.")
	level := choice(&g.level, "debug", "info", "warn", "error")
	level.kind = "LEVEL"
	f.add("log-level", "", level, "The least that is logged: debug, info, warn or error.")
	f.add("log-format", "", choice(&g.format, "text", "json"), "How logs are written.")
}

func (g *messageFlags) apply(p *plan) error {
	level, err := zapcore.ParseLevel(g.level)
	switch {
	case err != nil:
		return err
	case g.verbose:
		level = zap.DebugLevel
	case g.quiet && !p.flags.Changed("log-level"):
		level = zap.ErrorLevel
	}
	p.con.quiet = g.quiet
	out := zapcore.Lock(zapcore.AddSync(terminal.Filter(p.con.stderr)))
	p.config.Logger = zap.New(zapcore.NewCore(g.encoder(), out, level), zap.ErrorOutput(out))
	return nil
}

func (g *messageFlags) encoder() zapcore.Encoder {
	config := zap.NewProductionEncoderConfig()
	if g.format == "json" {
		config.EncodeTime = zapcore.RFC3339NanoTimeEncoder
		return zapcore.NewJSONEncoder(config)
	}
	config.EncodeTime = zapcore.TimeEncoderOfLayout(time.TimeOnly + ".000")
	config.EncodeLevel, config.EncodeDuration = zapcore.CapitalLevelEncoder, zapcore.StringDurationEncoder
	config.ConsoleSeparator = " "
	return zapcore.NewConsoleEncoder(config)
}
