redis.call('UNLINK', state, prior, slots, changes)
