promise: It holds.
lock: {rows: 1000, steps: 50, pages: 2}
