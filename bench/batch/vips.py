"""vips.py JOB FOLDER COUNT OUTPUT: the batch jobs in libvips, with a process for each core."""
import multiprocessing
import os
import sys

os.environ["VIPS_CONCURRENCY"] = "1"
JOB, FOLDER, COUNT, OUTPUT = sys.argv[1:]


def convert(number):
    import pyvips  # in the workers only: libvips does not survive a fork

    path = f"{FOLDER}/{number}.jpg"
    if JOB == "thumbnail":
        image = pyvips.Image.thumbnail(path, 512)
    else:
        image = pyvips.Image.new_from_file(path, access="sequential")
        image = image.colourspace("b-w").gaussblur(2)
    image.write_to_file(f"{OUTPUT}/{number}.jpg", Q=90)


if __name__ == "__main__":
    os.makedirs(OUTPUT, exist_ok=True)
    with multiprocessing.Pool(len(os.sched_getaffinity(0))) as pool:
        pool.map(convert, range(1, int(COUNT) + 1), chunksize=4)
