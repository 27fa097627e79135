# Every figure of the two papers that shows a result, under the paper's own number.
exhibits:
  sine_figures:
    maker: rbfgrow.papers.figures.sine
    studies: &both [quick, paper]
    experiments: [sine]
    figures:
      reiner_fig_1.1-2: Figure 1.1-2. Cover's theorem
      reiner_fig_3.2-2: Figure 3.2-2. NME-ELM's first unit on a sine
      reiner_fig_3.2-3: Figure 3.2-3. NME-ELM's second unit
      reiner_fig_3.2-4: Figure 3.2-4. NME-ELM's finished network on the sine
      reiner_fig_4.2-1: Figure 4.2-1. ErrCor's first unit on a sine
      reiner_fig_4.2-2: Figure 4.2-2. ErrCor's second unit
      reiner_fig_4.2-3: Figure 4.2-3. ErrCor's finished network on the sine
      reiner_fig_4.2-4: Figure 4.2-4. NME-ELM against ErrCor on the sine

  peaks_figures:
    maker: rbfgrow.papers.figures.peaks
    studies: *both
    experiments: [peaks_noisy, peaks, iso_starts]
    figures:
      reiner_fig_3.3-1: Figure 3.3-1. Peaks with noise
      reiner_fig_3.3-2: Figure 3.3-2. Error against size on peaks with noise
      reiner_fig_4.1-1: Figure 4.1-1. ISO from random starts against ErrCor, on peaks
      reiner_fig_4.3-3: Figure 4.3-3. Peaks without noise
      reiner_fig_4.3-4: Figure 4.3-4. ErrCor on peaks
      reiner_fig_4.3-5: Figure 4.3-5. ErrCor against a large ELM on peaks
      reiner_fig_4.3-6: Figure 4.3-6. The incremental ELMs on peaks
      reiner_fig_4.3-7: Figure 4.3-7. SVR on peaks

  rapid_figures:
    maker: rbfgrow.papers.figures.rapid
    studies: *both
    experiments: [rapid]
    figures:
      reiner_fig_4.3-1: Figure 4.3-1. ErrCor on the rapidly changing function
      reiner_fig_4.3-2: Figure 4.3-2. Error against size on the rapidly changing function

  spiral_figures:
    maker: rbfgrow.papers.figures.spirals
    studies: *both
    experiments: [two_spirals]
    figures:
      reiner_fig_4.3-8: Figure 4.3-8. ErrCor on the two spirals, step by step
      reiner_fig_4.3-9: Figure 4.3-9. ErrCor's error against size on the two spirals
      reiner_fig_4.3-10: Figure 4.3-10. SVR on the two spirals

  real_data_figures:
    maker: rbfgrow.papers.figures.real
    studies: *both
    experiments: [reiner_real]
    figures:
      reiner_fig_3.3-3: Figure 3.3-3. NME-ELM, the ELMs and SVR on measured data
      reiner_fig_4.3-11: Figure 4.3-11. Error against size on Abalone
      reiner_fig_4.3-12: Figure 4.3-12. Error against size on Auto-MPG

  sinc_figures:
    maker: rbfgrow.papers.figures.sinc
    studies: *both
    experiments: [ke_sinc]
    figures:
      ke_fig_2: Figure 2. Test error against size on SinC
      ke_fig_3: Figure 3. Training time against size on SinC
