package postgres

import (
	"crypto/sha256"
	"encoding/binary"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/trawl/trawl/internal/store"
)

// hostKey stands for a host in the tables of the queue.
func hostKey(host string) pgtype.UUID {
	sum := sha256.Sum256([]byte(host))
	return pgtype.UUID{Bytes: [16]byte(sum[:16]), Valid: true}
}

// pageKey is the key of a mark or an entry.
func pageKey(key store.Key) (host int64, id pgtype.UUID) {
	long := hostKey(key.Host)
	return int64(binary.BigEndian.Uint64(long.Bytes[:])), pgtype.UUID{Bytes: key.ID, Valid: true}
}

// pageColumns holds the keys of marks or entries, as the arrays that a statement unnests.
type pageColumns struct {
	hosts []int64
	ids   []pgtype.UUID
}

func (c *pageColumns) add(key store.Key) {
	host, id := pageKey(key)
	c.hosts, c.ids = append(c.hosts, host), append(c.ids, id)
}

// laneColumns holds the keys of lanes, as the arrays that a statement unnests.
type laneColumns struct {
	hosts      []pgtype.UUID
	begun      []bool
	priorities []int16
	depths     []int32
}

func (c *laneColumns) add(lane store.Lane) {
	c.hosts, c.begun = append(c.hosts, hostKey(lane.Host)), append(c.begun, lane.Begun)
	c.priorities, c.depths = append(c.priorities, int16(lane.Priority)), append(c.depths, int32(lane.Depth))
}

// indexedKey is how much of a value's key is in the index as it is.
const indexedKey = 256
