" Other tools use the ending too, so the file must name a target.
autocmd BufRead,BufNewFile *.rules if search('^target \w\+\s*\($\|where\>\|//\)', 'cnw') | set filetype=remir | endif
