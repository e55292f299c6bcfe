#!/bin/sh
# Cleans a folder of tiles and gives the points normals, as a Slurm job array.
# usage: sbatch examples/tiles.sbatch TILES/ OUT/
# stippel takes its share of the tiles from the array. Submit the job again to finish what was cut short.
#SBATCH --job-name=stippel
#SBATCH --array=0-3
#SBATCH --cpus-per-task=1
#SBATCH --output=stippel-%A-%a.log
set -eu
exec stippel run outliers "$1" --drop --then normals -o "$2" --memory 1G
