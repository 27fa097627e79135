#!/usr/bin/env bash
# queue.sh submit THREADS MEMORY_MB MINUTES SCRIPT  prints the job's id.
# queue.sh status ID                                prints running, success or failed.
#
# Schedulers soon forget how a job ended, so each job leaves a mark in its own folder.
# Add your site's queue or account to the submit command of your scheduler.
set -euo pipefail
jobs=$PWD/.snakemake/queue
outage_minutes=${RBFGROW_OUTAGE_MINUTES:-120} # how long the scheduler may fail to answer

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
  printf '#!/bin/bash\nif bash %q; then touch %q; else touch %q; exit 1; fi\n' \
    "$script" "$folder/succeeded" "$folder/failed" >"$folder/rbfgrow.sh"
  chmod +x "$folder/rbfgrow.sh"
  printf -v clock '%02d:%02d' $((minutes / 60)) $((minutes % 60))
  cd "$folder"
  case $scheduler in
    pbs)
      id=$(qsub -V -j oe -o log -l "nodes=1:ppn=$threads,mem=${memory}mb,walltime=$clock:00" rbfgrow.sh)
      ;;
    sge)
      # Not h_vmem, which limits the address space: NumPy maps far more than it uses.
      local slots=()
      ((threads == 1)) || slots=(-pe smp "$threads")
      id=$(qsub -terse -V -cwd -S /bin/bash -j y -o log ${slots[@]+"${slots[@]}"} \
        -l "mem_free=$((memory / threads))M,h_rt=$clock:00" rbfgrow.sh)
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

# Whether SGE holds job $1 in an error state; $2 is the answer of `qstat -j`. That has no state, and
# its reasons for errors outlast them, so the column of the plain listing decides where there is one.
in_error_state() {
  local state
  state=$(qstat 2>/dev/null | awk -v id="$1" '$1 == id {print $5; exit}') || true
  if [[ -n $state ]]; then
    [[ $state == *E* ]]
  else
    grep -Eq '^(error reason|job_state[ 0-9]*: *E)' <<<"$2"
  fi
}

# What the scheduler says of a job: queued, stuck, gone, or silent if it gives no clear answer.
# Torque and LSF go on listing a finished job for a while. An answer also holds the job's paths and
# environment, so a state is read only at the start of a line.
ask() {
  local answer alive code=0
  case $scheduler in
    pbs) alive='job_state = [^CF]' answer=$(qstat -f "$1" 2>&1) || code=$? ;;
    sge) alive='job_number' answer=$(qstat -j "$1" 2>&1) || code=$? ;;
    lsf) alive='PEND|PROV|RUN|[PUS]SUSP|WAIT|UNKWN' answer=$(bjobs -noheader -o stat "$1" 2>&1) || code=$? ;;
  esac
  local ended='job_state = [CF]|DONE|EXIT|ZOMBI|Unknown Job|has finished|not exist|is not found'
  if ((code == 0)) && [[ $scheduler == sge ]] && in_error_state "$1" "$answer"; then
    echo "$answer" >>"$jobs/$1/log"
    echo stuck
  elif ((code == 0)) && grep -Eq "^[[:space:]]*($alive)" <<<"$answer"; then
    echo queued
  elif ((code == 0)) || [[ $answer =~ $ended ]]; then
    echo gone
  else
    echo silent
  fi
}

status() {
  local job=$jobs/$1 state=running
  if [[ ! -e $job/succeeded && ! -e $job/failed ]]; then
    case $(ask "$1") in
      queued) rm -f "$job/missed" "$job/silent" ;;
      stuck) # SGE holds a job in its error state until someone clears it
        qdel "$1" >/dev/null 2>&1 || true
        state=failed
        ;;
      gone) # Ask once more, since the mark may still be on its way over the network.
        [[ -e $job/missed ]] && state=failed
        touch "$job/missed"
        ;;
      silent)
        [[ -s $job/silent ]] || date +%s >"$job/silent"
        (($(date +%s) - $(<"$job/silent") >= 60 * outage_minutes)) && state=failed
        ;;
    esac
  fi
  [[ -e $job/failed ]] && state=failed
  [[ -e $job/succeeded ]] && state=success
  echo "$state"
}

"$@"
