"""img2dataset: download and resize to picsense's thumbnail size. Arguments: TABLE OUT FORMAT PROCESSES THREADS."""

import os
import sys

os.environ |= {"NO_ALBUMENTATIONS_UPDATE": "1", "TQDM_DISABLE": "1"}

if __name__ == "__main__":
    from img2dataset import download

    table, out, output_format, processes, threads = sys.argv[1:]
    download(
        table,
        input_format="csv",
        output_folder=out,
        output_format=output_format,
        image_size=320,
        resize_mode="keep_ratio_largest",
        encode_quality=85,
        processes_count=int(processes),
        thread_count=int(threads),
        number_sample_per_shard=500,
    )
