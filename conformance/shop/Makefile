preflight:
	@sh preflight.sh
