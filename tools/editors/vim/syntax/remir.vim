" remir's rule language.
if exists('b:current_syntax')
  finish
endif

syntax keyword remirItem target import group rule pattern macro fn table list extern cells pass test
syntax keyword remirSection match where emit refuse given expect unchanged stops at fails
syntax keyword remirKeyword for in if then else let is as with on priority any nothing keep_flags
syntax keyword remirKeyword once bottom_up fixpoint spread run finish_selection commute repair mode features
syntax keyword remirModifier const imm src bare overwrite read write dead killed undef
syntax keyword remirBoolean true false

syntax match remirModifier /\<implicit\%(-def\)\=\>/
syntax match remirOpcode /\<\u\%(\w\|\${\w\+}\)*/ contains=remirSplice
syntax match remirLabel /\<\l\w*\ze?\=:/
syntax match remirCall /\<\l\w*\ze(/
syntax match remirValue /%\w\+/
syntax match remirRegister /\$\w\+/
syntax match remirSplice /\${\w\+}/
syntax match remirWord /[[:alnum:]_).]\@1<!\.\a\w*/
syntax match remirNumber /\<\%(0x\x\+\|\d\+\%(\.\d\+\)\=\%(e[-+]\=\d\+\)\=\)\>/
syntax region remirString start=/"/ skip=/\\./ end=/"/ oneline
syntax match remirComment +//.*+ contains=@Spell
syntax match remirDoc +///.*+ contains=@Spell

highlight default link remirItem Structure
highlight default link remirSection Statement
highlight default link remirKeyword Keyword
highlight default link remirModifier StorageClass
highlight default link remirBoolean Boolean
highlight default link remirOpcode Type
highlight default link remirLabel Label
highlight default link remirCall Function
highlight default link remirValue Identifier
highlight default link remirRegister Special
highlight default link remirSplice PreProc
highlight default link remirWord Constant
highlight default link remirNumber Number
highlight default link remirString String
highlight default link remirComment Comment
highlight default link remirDoc SpecialComment

let b:current_syntax = 'remir'
