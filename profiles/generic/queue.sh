#!/usr/bin/env bash
# queue.sh submit THREADS MEMORY_MB MINUTES SCRIPT  prints the job's id.
# queue.sh status ID                                prints running, success or failed.
#
# Schedulers soon forget how a job ended, so a job that succeeds leaves a mark in its own folder.
# Add your site's queue or account to the submit command of your scheduler.
set -euo pipefail
jobs=$PWD/.snakemake/queue

if [[ -n ${RBFGROW_SCHEDULER-} ]]; then
  scheduler=$RBFGROW_SCHEDULER
elif [[ -n ${LSF_ENVDIR-} ]]; then
  scheduler=lsf
elif [[ -n ${SGE_ROOT-} ]]; then
  scheduler=sge
else
  scheduler=pbs
fi

submit() {
  local threads=$1 memory=$2 minutes=$3 script=$4 folder clock id
  mkdir -p "$jobs"
  folder=$(mktemp -d "$jobs/job.XXXXXXXX")
  printf '#!/bin/bash\nbash %q && touch %q\n' "$script" "$folder/succeeded" >"$folder/rbfgrow.sh"
  chmod +x "$folder/rbfgrow.sh"
  printf -v clock '%02d:%02d' $((minutes / 60)) $((minutes % 60))
  cd "$folder"
  case $scheduler in
    pbs)
      id=$(qsub -V -j oe -o log -l "nodes=1:ppn=$threads,mem=${memory}mb,walltime=$clock:00" rbfgrow.sh)
      ;;
    sge)
      local slots=()
      ((threads == 1)) || slots=(-pe smp "$threads")
      id=$(qsub -terse -V -cwd -S /bin/bash -j y -o log ${slots[@]+"${slots[@]}"} \
        -l "h_vmem=$((memory / threads))M,h_rt=$clock:00" rbfgrow.sh)
      ;;
    lsf)
      id=$(bsub -o log -n "$threads" -W "$clock" -R "span[hosts=1] rusage[mem=${memory}MB]" <rbfgrow.sh |
        sed -n 's/^Job <\([0-9]*\)>.*/\1/p')
      ;;
    *)
      echo "RBFGROW_SCHEDULER is '$scheduler'. Set it to pbs, sge or lsf." >&2
      exit 1
      ;;
  esac
  ln -sfn "$folder" "$jobs/${id:?The scheduler gave no job id}"
  echo "$id"
}

# Torque and LSF go on listing a finished job for a while.
queued() {
  case $scheduler in
    pbs) qstat -f "$1" | grep 'job_state = [^CF]' ;;
    sge) qstat -j "$1" ;;
    lsf) bjobs -noheader -o stat "$1" | grep -E 'PEND|PROV|RUN|SUSP|WAIT' ;;
  esac >/dev/null 2>&1
}

status() {
  local job=$jobs/$1
  if [[ -e $job/succeeded ]]; then
    echo success
  elif queued "$1"; then
    rm -f "$job/missed"
    echo running
  elif [[ -e $job/missed ]]; then
    echo failed
  else
    # Ask once more: the scheduler may be busy, or the mark still on its way over the network.
    touch "$job/missed"
    echo running
  fi
}

"$@"
