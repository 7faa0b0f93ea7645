// Package imagesize reads an image's format and size from its header. It knows GIF, JPEG, PNG,
// WebP and BMP, and does not use the registry of package image, which a program may have added to.
package imagesize

import (
	"bytes"
	"image"
	"image/gif"
	"image/jpeg"
	"image/png"
	"io"

	"golang.org/x/image/bmp"
	"golang.org/x/image/webp"
)

// An Image is a format, such as "png", and a size in pixels.
type Image struct {
	Format        string
	Width, Height int
}

// Of judges a file by its content. It reports false unless that is an image with a sound header.
func Of(file []byte) (_ Image, ok bool) {
	for _, format := range [...]struct {
		name, magic string
		header      func(io.Reader) (image.Config, error)
	}{
		{"gif", "GIF8", gif.DecodeConfig},
		{"jpeg", "\xff\xd8", jpeg.DecodeConfig},
		{"png", "\x89PNG", png.DecodeConfig},
		{"webp", "RIFF", webp.DecodeConfig},
		{"bmp", "BM", bmp.DecodeConfig},
	} {
		if bytes.HasPrefix(file, []byte(format.magic)) {
			config, err := format.header(bytes.NewReader(file))
			return Image{format.name, config.Width, config.Height}, err == nil
		}
	}
	return Image{}, false
}
