// A device function in a file of its own.
__device__ float round_to_cents(float price) { return roundf(price * 100) / 100; }
